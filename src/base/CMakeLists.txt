find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
sonde_module(base fmt::fmt hwy::hwy TBB::tbb)
# Hot loops are compiled for AVX-512, AVX2 and the baseline. The steps between gain nothing.
target_compile_definitions(sonde_base PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL)")
