# OpenColorIO is optional, and lives in a module that tonemap loads on demand.
LIBS_tonemap := -ldl
OCIO_MODULE := $(BUILD)/lib/postlens/ocio.so

ifeq ($(shell $(PKG_CONFIG) --exists 'OpenColorIO >= 2.1' && echo yes),yes)
  OCIO_CFLAGS ?= $(call system_headers,OpenColorIO)
  OCIO_LIBS ?= $(shell $(PKG_CONFIG) --libs OpenColorIO)
endif

ifneq ($(OCIO_LIBS),)
  MODULES += $(OCIO_MODULE)
  $(BUILD)/bin/tonemap: | $(OCIO_MODULE)
else
  $(shell echo "tonemap will lack --ocio: OpenColorIO 2.1 or later was not found (libopencolorio-dev)." >&2)
endif

$(OCIO_MODULE): tools/tonemap/ocio/module.cpp tools/tonemap/ocio/module.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(OCIO_CFLAGS) $(CPPFLAGS) $(WARNINGS) $(SANITIZERS) $(CXXFLAGS) -fPIC -shared $(LDFLAGS) \
		$< -o $@ $(OCIO_LIBS)
