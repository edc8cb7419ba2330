# The board's devices. Each has its descriptor in platform/devices/NAME and, if firmware drives it,
# its driver and back end in sw/devices/NAME. A device that is not listed is not built.
# The descriptor's folder defines `void add_NAME(DeviceList&)`. The firmware links in this order.
set(EDGEVP_DEVICES
  cpu       # The Cortex-A53s, with their caches
  secure    # TrustZone: the TZC-400, the AES-GCM engine and the secure world's firmware
  fp16      # The FP16 engine
  dma       # The AXI DMA
  gradient  # The gradient block, behind the DMA
  pim       # The processing-in-memory banks
  gic       # The interrupt controller
  uart      # Two PL011s
  nor_flash    # Two banks, for boot loaders
  secure_gpio  # A PL061, which powers the board off
)
