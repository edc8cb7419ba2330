file(GLOB sources CONFIGURE_DEPENDS *.cpp)
edgevp_model(cpu SOURCES ${sources} LINK $<LINK_ONLY:dynarmic::dynarmic>)
edgevp_add_subfolders(timing)
