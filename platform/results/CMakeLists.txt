edgevp_library(results COLD LINK edgevp::host)
