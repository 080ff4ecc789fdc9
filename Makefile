# Every folder in tools/ is a program, every file in tests/unit/ a test, and every *.simd.c file is
# compiled once per instruction set. A tool that needs more than the library says so in its tool.mk.
VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
PKG_CONFIG ?= pkg-config

ifneq ($(findstring clang,$(shell $(CC) --version)),)
  OPENMP_LIBS := -fopenmp
else
  # Static, so that base/threads.c can set the wait policy before libgomp reads it.
  OPENMP_LIBS := -l:libgomp.a -ldl
endif

INSTRUCTION_SETS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi2
FLAGS_avx512 := $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl

system_headers = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(1)))
INCLUDES := -Icommon -Itools -D_GNU_SOURCE -DPOSTLENS_VERSION='"$(VERSION)"' $(call system_headers,libpng OpenEXR)
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
SHARED_FLAGS = $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(SANITIZERS) -pthread -ffunction-sections -MMD -MP
C_FLAGS = -std=c11 $(SHARED_FLAGS) -Wstrict-prototypes -Wmissing-prototypes -fopenmp -fno-math-errno \
	-fno-trapping-math $(CFLAGS)
LINK = $(CC) $(SANITIZERS) -pthread -Wl,--gc-sections,--as-needed $(LDFLAGS) -o $@ $^
LIBS := $(shell $(PKG_CONFIG) --libs libpng OpenEXR) -lisal -ldeflate -lz $(OPENMP_LIBS) -lstdc++ -lm

# The C and C++ files in these folders and one level below.
sources = $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*.cpp $(folder)/*/*.c))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(filter-out %.simd.c,$(1)))) \
	$(foreach set,$(INSTRUCTION_SETS),$(patsubst %.simd.c,$(BUILD)/obj/%.$(set).o,$(filter %.simd.c,$(1))))

TOOLS := $(patsubst tools/%/main.c,%,$(wildcard tools/*/main.c))
.DEFAULT_GOAL := all
include $(wildcard tools/*/tool.mk)

LIBRARY := $(BUILD)/libpostlens.a
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
MANUALS := $(TOOLS:%=$(BUILD)/man/%.1)
COMPLETIONS := $(TOOLS:%=$(BUILD)/completion/%)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/tests/%,$(notdir $(filter-out %.simd.c,$(call sources,tests/unit))))
UNIT_TESTS := $(filter-out $(foreach tool,$(LEFT_OUT),$(BUILD)/tests/$(tool)_%),$(UNIT_TESTS))
TEST_HELPERS := $(patsubst tests/helpers/%.c,$(BUILD)/helpers/%,$(wildcard tests/helpers/*.c))

.PHONY: all test test-programs bench install uninstall dist deb clean tidy print-flags $(TOOLS)
.SECONDARY:
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(PROGRAMS)
$(TOOLS): %: $(BUILD)/bin/%

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -c $< -o $@

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(SHARED_FLAGS) $(CXXFLAGS) -c $< -o $@

# tinyexr's PIZ encoder shifts into the sign bit, which is defined only from C++20.
$(BUILD)/obj/common/exr/tinyexr.o: SHARED_FLAGS += -std=c++20

define simd_rule
$$(BUILD)/obj/%.$(1).o: %.simd.c
	@mkdir -p $$(@D)
	$$(CC) $$(C_FLAGS) -DSIMD_TARGET=$(1) $$(FLAGS_$(1)) -ffp-contract=fast -c $$< -o $$@
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call simd_rule,$(set))))

$(LIBRARY): $(call objects,$(call sources,common/*))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $$(call objects,$$(call sources,tools/$$*)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(LIBS_$*) $(LIBS)

# tests/unit/tools/TOOL_topic.c is also linked with the files of tools/TOOL, less its main.c.
tested_tool = $(firstword $(subst _, ,$(1)))
tested_sources = $(filter %/$(1).c %/$(1).simd.c,$(call sources,tests/unit)) \
	$(filter-out %/main.c,$(call sources,tools/$(call tested_tool,$(1))))
$(BUILD)/obj/tests/%.o: INCLUDES += -Itests -Itests/unit
$(BUILD)/tests/%: $$(call objects,$$(call tested_sources,$$*)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -lcmocka $(LIBS_$(call tested_tool,$*)) $(LIBS)

$(BUILD)/helpers/%: $(BUILD)/obj/tests/helpers/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(LIBS)

$(BUILD)/man/%.1: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$< --help=man >$@

$(BUILD)/completion/%: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$< --help=completion >$@

test-programs: $(PROGRAMS) $(UNIT_TESTS) $(TEST_HELPERS)

test: test-programs
	@tests/run $(BUILD) $(UNIT_TESTS)

bench: $(PROGRAMS) $(TEST_HELPERS)
	scripts/bench --build $(BUILD) $(BENCH)

INSTALL_BIN = $(DESTDIR)$(PREFIX)/bin
INSTALL_LIB = $(DESTDIR)$(PREFIX)/lib/postlens
INSTALL_MAN = $(DESTDIR)$(PREFIX)/share/man/man1
INSTALL_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
INSTALL_SHARE = $(DESTDIR)$(PREFIX)/share/postlens
SCRIPTS := $(wildcard scripts/postlens-*)

install: $(PROGRAMS) $(MANUALS) $(COMPLETIONS)
	install -D -m 755 -t "$(INSTALL_BIN)" $(PROGRAMS) $(SCRIPTS)
	$(if $(MODULES),install -D -m 644 -t "$(INSTALL_LIB)" $(MODULES))
	install -D -m 644 -t "$(INSTALL_MAN)" $(MANUALS)
	install -D -m 644 -t "$(INSTALL_COMPLETION)" $(COMPLETIONS)
	install -d "$(INSTALL_SHARE)"
	cp -R data docs README.md CHANGELOG.md LICENSE $(wildcard scripts/blender*.py) "$(INSTALL_SHARE)"

uninstall:
	for name in $(TOOLS) $(notdir $(SCRIPTS)); do \
		rm -f "$(INSTALL_BIN)/$$name" "$(INSTALL_MAN)/$$name.1" "$(INSTALL_COMPLETION)/$$name"; done
	rm -rf "$(INSTALL_SHARE)" "$(INSTALL_LIB)"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=postlens-$(VERSION)/ -o $(BUILD)/postlens-$(VERSION).tar.gz HEAD

deb: $(PROGRAMS) $(MANUALS) $(COMPLETIONS)
	scripts/make-deb $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)

SOURCES := $(filter-out $(LEFT_OUT:%=tools/%/%),$(filter %.c,$(call sources,common/* tools/* tests/* scripts/training)))
TIDY_FLAGS = -std=c11 -fopenmp $(INCLUDES) -Itests -Itests/unit $(WARNINGS)

tidy: $(SOURCES:%=%.tidy)

# Following every call deeply takes the analyser five minutes.
%.tidy: %
	clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics -Xclang -analyzer-config -Xclang mode=shallow,max-nodes=20000 \
		$(if $(filter %.simd.c,$<),-DSIMD_TARGET=baseline)

print-flags:
	@echo $(subst ",\",$(TIDY_FLAGS))

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
