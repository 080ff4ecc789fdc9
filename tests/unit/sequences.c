// Frame patterns and frame lists.
#include "unit.h"

#include <limits.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "sequence/pattern.h"

static void patterns_become_paths(void **state) {
    (void)state;
    static const struct {
        const char *pattern;
        int number;
        const char *path;
    } cases[] = {
        {"a.####.exr", 12, "a.0012.exr"},
        {"a.@@@.exr", 12345, "a.12345.exr"},
        {"a.%04d.exr", -3, "a.-003.exr"},
        {"a.%d.exr", 7, "a.7.exr"},
        {"a.$F4.exr", 7, "a.0007.exr"},
        {"a_$F.exr", 70, "a_70.exr"},
        {"#.exr", 0, "0.exr"},
        {"take#3/v1.2_été ##.exr", 5, "take#3/v1.2_été 05.exr"},
        {"100%s%n.##.exr", 5, "100%s%n.05.exr"},
        // No place for a number:
        {"logo@2x.exr", 1, "logo@2x.exr"},
        {"my%20dog.exr", 1, "my%20dog.exr"},
        {"$FILE.exr", 1, "$FILE.exr"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        char *path = pattern_path(cases[index].pattern, cases[index].number);
        assert_string_equal(path, cases[index].path);
        memory_free(path);
    }
}

static int number_in(const char *path) {
    int number;
    return path_frame_number(path, &number) ? number : INT_MIN;
}

static void frame_numbers_are_told_from_versions(void **state) {
    (void)state;
    assert_int_equal(number_in("shot_v003.0010.exr"), 10);
    assert_int_equal(number_in("v1.2/shot_7.exr"), 7);
    assert_int_equal(number_in("shot.-004.exr"), -4);
    assert_int_equal(number_in("shot-004.exr"), 4);
    assert_int_equal(number_in("0000.exr"), 0);
    assert_int_equal(number_in("shot_v003.exr"), INT_MIN);
    assert_int_equal(number_in("12.3/shot"), INT_MIN);
    assert_int_equal(number_in("shot.20240101120000.exr"), INT_MIN);
}

static void assert_list(FrameList list, const char *expected) {
    char *text = NULL;
    for (int index = 0; index < list.count; index++)
        string_append(&text, "%s%d", index ? " " : "", list.numbers[index]);
    assert_string_equal(text, expected);
    memory_free(text);
    frame_list_free(&list);
}

static FrameList parsed(const char *text) {
    FrameList list;
    Error error;
    assert_true(frame_list_parse(text, &list, &error));
    return list;
}

static void lists_come_sorted_with_each_frame_once(void **state) {
    (void)state;
    assert_list(parsed("1001-1006x2,1200"), "1001 1003 1005 1200");
    assert_list(parsed("-3--1,0010"), "-3 -2 -1 10");
    assert_list(parsed("9, 2 - 4, 3"), "2 3 4 9");
}

static void wrong_lists_are_refused(void **state) {
    (void)state;
    static const char *const wrong[] = {"",    "1,", "5-1", "1-5x0", "1-5x-1",    "1x2",
                                        "1.5", "1-", "one", "1 2",   "1-2000000", "99999999999999999999"};
    FrameList list;
    Error error;
    for (int index = 0; index < COUNT_OF(wrong); index++)
        assert_false(frame_list_parse(wrong[index], &list, &error));
}

static void widened_lists_join_where_they_meet(void **state) {
    (void)state;
    FrameList list = parsed("1,4,20");
    assert_list(frame_list_widened(&list, 2), "-1 0 1 2 3 4 5 6 18 19 20 21 22");
    frame_list_free(&list);
}

RUN_UNIT_TESTS(cmocka_unit_test(patterns_become_paths),
               cmocka_unit_test(frame_numbers_are_told_from_versions),
               cmocka_unit_test(lists_come_sorted_with_each_frame_once),
               cmocka_unit_test(wrong_lists_are_refused),
               cmocka_unit_test(widened_lists_join_where_they_meet))
