# What a host program links, by the UPMEM SDK's names.
get_filename_component(edgevp_sdk "${CMAKE_CURRENT_LIST_DIR}/../../../../../.." ABSOLUTE)
set(DPU_HOST_INCLUDE_DIRECTORIES "${edgevp_sdk}/include")
set(DPU_HOST_LINK_DIRECTORIES "${edgevp_sdk}/lib")
set(DPU_HOST_LIBRARIES dpu)
