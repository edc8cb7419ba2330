edgevp_library(jobs SELF_REGISTERING LINK edgevp::debug edgevp::formats edgevp::onnx edgevp::soc edgevp::trace ZLIB::ZLIB)
