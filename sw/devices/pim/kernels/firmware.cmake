# The kernels of our own firmware, and the program of `edgevp match`.
include(devices/pim/dpu/firmware.cmake)

set(kernels devices/pim/kernels)
sdk_files(include/sw/${kernels} ${kernels}/connected.h ${kernels}/match.h)
sdk_files(include/sw/devices/pim/match devices/pim/match/job.h)

dpu_kernel(connected SOURCES ${kernels}/connected.c HEADERS ${kernels}/common.h ${kernels}/connected.h
           OPTIONS -DNR_TASKLETS=16 EMBED_IN nn)

firmware_program(match FOLDERS devices/pim/match)
foreach(kernel search profile)
  dpu_kernel(${kernel} SOURCES ${kernels}/${kernel}.c HEADERS ${kernels}/common.h ${kernels}/match.h
             OPTIONS -DNR_TASKLETS=24 -DSTACK_SIZE_DEFAULT=512 EMBED_IN match)
endforeach()
