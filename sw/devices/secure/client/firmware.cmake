firmware_library(tee_client SDK FOLDERS devices/secure/client LINK drivers)
target_include_directories(tee_client PRIVATE devices/secure/client/include)
target_link_libraries(train PRIVATE tee_client)

sdk_files(include devices/secure/client/include/*.h)
sdk_files(include/sw/devices/secure/client devices/secure/client/client.h)
