// An option is one record. Parsing, --help, the man page, completion and history all come from it.
#pragma once

#include <stdbool.h>

enum { OPTION_MOST_VALUES = 16 };

typedef struct {
    double values[OPTION_MOST_VALUES];
    int count; // 0 when not given
} NumberList;

typedef struct {
    const char *items[OPTION_MOST_VALUES];
    int count;
} TextList;

// Exactly one target is set, and its type is the option's. A table ends with a zeroed record.
typedef struct {
    const char *name;     // without the dashes
    const char *argument; // its placeholder in help, such as "MM"; not for flags and choices
    const char *help;
    const char *initial; // the default, as a user would type it

    bool *flag;
    int *integer;        // left alone without a value or a default
    double *number;      // NAN without a value or a default
    int *choice;         // an index into `choices`; -1 without a value or a default
    NumberList *numbers; // "640,360" or "1920x1080"
    const char **text;   // NULL without a value or a default
    TextList *texts;     // the option may be repeated

    const char *const *choices; // ends with NULL
    const char *implied;        // the value when none is attached with =, which makes it optional
    double minimum, maximum;    // inclusive, for integers and numbers; both 0 allows any finite value
    int count;                  // how many `numbers` there must be; 0 for any
    bool is_file;    // an input path or pattern: no stage may write it, and its contents count in the record
    bool is_output;  // a path or pattern that no other output of the pipe may name
    bool no_history; // changes how the job runs, never its pixels
    char letter;     // short form
} Option;

enum { MOST_OPTION_TABLES = 24 };

typedef struct {
    const Option *option;
    const char *value; // NULL for a flag
} GivenOption;

typedef struct {
    GivenOption *given; // in the tables' order
    int given_count;
    char **operands;
    int operand_count;
} Arguments;

// Sets the defaults, then what was typed. `tables` ends with NULL. Wrong usage ends the tool with status 2.
Arguments options_parse(const Option *const *tables, int argc, char **argv);
void arguments_free(Arguments *arguments);
// Every option once, in order; an earlier table hides a later one's option of the same name.
const Option **options_gather(const Option *const *tables, int *count);
// The choices joined into one string, which the caller frees.
char *option_choices(const Option *option, const char *separator);
bool option_was_given(const Arguments *arguments, const char *name);
