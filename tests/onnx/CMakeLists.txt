edgevp_test(onnx_tests LINK edgevp::onnx edgevp_nn_host onnx)
