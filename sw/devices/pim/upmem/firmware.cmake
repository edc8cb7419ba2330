# The UPMEM SDK's host interface, and its tools' names in sdk/upmem/bin.
firmware_library(dpu SDK FOLDERS devices/pim/upmem LINK drivers)
target_include_directories(dpu PUBLIC devices/pim/upmem/include)
sdk_files(include devices/pim/upmem/include/*.h)
sdk_files(upmem devices/pim/upmem/env.sh)
sdk_files(upmem/bin devices/pim/upmem/bin/*)

foreach(name dpu-upmem-dpurte-clang dpu-clang)
  file(CREATE_LINK ../../dpu/dpu-clang ${SDK_DIR}/upmem/bin/${name} SYMBOLIC)
endforeach()
foreach(name cc gcc c++ g++)
  file(CREATE_LINK edgevp-cc ${SDK_DIR}/upmem/bin/${name} SYMBOLIC)
endforeach()
