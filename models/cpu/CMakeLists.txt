file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu/timing/[^/]*$")
edgevp_model(cpu SOURCES ${sources} LINK $<LINK_ONLY:dynarmic::dynarmic>)
edgevp_add_subfolders(timing)
