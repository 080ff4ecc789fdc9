$(BUILD)/obj/tools/svgf/learned/weights.o: $(wildcard tools/svgf/learned/*.weights)

# What scripts/training needs of svgf: `make training`.
.PHONY: training
training: $(BUILD)/bin/svgf $(BUILD)/training/align $(BUILD)/training/kernels.so

$(BUILD)/training/align: $(call objects,scripts/training/align.c $(filter-out %/main.c,$(call sources,tools/svgf))) \
		$(BUILD)/libpostlens.a
	@mkdir -p $(@D)
	$(LINK) $(LIBS)

$(BUILD)/training/kernels.so: scripts/training/kernels.simd.c common/base/memory.c common/base/memory_limit.c \
		common/base/error.c common/base/escape.c \
		$(addprefix tools/svgf/,temporal/tile.c temporal/compare.simd.c temporal/average.simd.c) \
		$(addprefix tools/svgf/learned/,describe.simd.c smooth.simd.c) \
		$(wildcard tools/svgf/*/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(INCLUDES) -O2 -march=native -mprefer-vector-width=512 -ffp-contract=fast -fno-math-errno -DSIMD_TARGET=baseline \
		-shared -fPIC -Wl,-Bsymbolic -o $@ $(filter %.c,$^) -lm
