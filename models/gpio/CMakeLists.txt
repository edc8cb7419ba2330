edgevp_model(gpio)
