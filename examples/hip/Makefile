# A HIP library that builds without ROCm, and knows nothing of ldslower. See docs/builds.md.
CXX = clang++-22
BUILD = build
HIPFLAGS = --offload-arch=gfx90a
ALL_FLAGS = -O2 -Wall -Werror -fPIC $(HIPFLAGS)

$(BUILD)/libfilters.so: $(BUILD)/filters/kernels.o $(BUILD)/libstatistics.a
	$(CXX) --hip-link -no-hip-rt $(ALL_FLAGS) -shared $^ -u launch_total -o $@

$(BUILD)/libstatistics.a: $(BUILD)/statistics/kernels.o
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.hip
	mkdir -p $(@D)
	$(CXX) -nogpuinc -nogpulib $(ALL_FLAGS) -MMD -c $< -o $@

-include $(BUILD)/*/*.d
