edgevp_library(onnx COLD LINK edgevp::formats)
target_link_libraries(edgevp_onnx PRIVATE onnx_proto)
