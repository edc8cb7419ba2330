edgevp_model(flash)
