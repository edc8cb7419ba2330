edgevp_library(explore COLD LINK edgevp::options OpenSSL::Crypto)
