// The UPMEM SDK's energy probe.
#pragma once

#error "edgevp does not model energy, so there is no dpu_probe.h: build without it (PrIM: ENERGY=0)"
