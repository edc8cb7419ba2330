edgevp_library(debug LINK edgevp::cpu edgevp::formats edgevp::host PkgConfig::libdw)
