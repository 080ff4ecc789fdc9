# Read after the Makefile, by scripts/fuzz. Only the parsers are compiled, for one instruction set.
INSTRUCTION_SETS := baseline
CPPFLAGS += -DSIMD_TARGET=baseline

FUZZED := $(call sources,$(addprefix common/,base image deep exr renderers channels sequence)) common/simd/dispatch.c \
	$(addprefix common/kernels/,byte_planes.simd.c convert.c convert.simd.c deflate.c digest.c digest.simd.c) \
	common/png/chunks.c common/png/decode.c common/output/pipe_notice.c \
	$(addprefix common/job/,history.c marks.c record.c stream.c) \
	common/shading/lights.c tools/coc/keys.c tools/coc/key_cells.c tools/tonemap/transforms/cube.c \
	common/shading/environment.c $(wildcard tools/lenstrace/scene/*.c)

# Its headers take SIMD_TARGET to mean that the file is a kernel.
$(BUILD)/obj/common/shading/environment.o $(BUILD)/obj/tools/lenstrace/%.o: CPPFLAGS += -USIMD_TARGET

$(BUILD)/libfuzzed.a: $(call objects,$(FUZZED))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/libfuzzed.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime $(LIBS)
