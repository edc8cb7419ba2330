/* An image runs where it is loaded, and relies on its loader for a zeroed .bss.
 *
 * The stack comes first: nothing is mapped below it, so an overflow faults instead of corrupting
 * data. --defsym can set __image_base and __stack_size.
 *
 * Sections are sorted by name, so that moving a source file moves no code in the caches. */

ENTRY(_start)

/* These replace parts of the C library, and must be chosen before it is searched. All such
 * definitions are weak, so that a program's own replace them in turn. */
EXTERN(malloc clock fopen _exit _Znwm)

PHDRS
{
  stack PT_LOAD FLAGS(6);
  text PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
  tls PT_TLS;
}

SECTIONS
{
  . = DEFINED(__image_base) ? __image_base : 0x40000000;

  .stack (NOLOAD) : {
    __stack_bottom = .;
    . += DEFINED(__stack_size) ? __stack_size : 1M;
    __stack_top = .;
  } :stack

  .text : ALIGN(4096) {
    *(.text.start)
    *(.text) *(SORT(.text.*))
  } :text

  .rodata : ALIGN(4096) {
    *(SORT(.rodata.*)) *(.rodata) *(SORT(.data.rel.ro*)) *(.got .got.*)
  } :data

  .init_array : ALIGN(8) {
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    __fini_array_end = .;
  } :data

  .data : ALIGN(64) { *(.data) *(SORT(.data.*)) } :data

  /* The template of thread-local storage is also its only instance, which the cores share. */
  .tdata : ALIGN(64) { *(.tdata .tdata.*) } :data :tls
  .tbss : { *(.tbss .tbss.* .tcommon) } :data :tls
  __tls_base = SIZEOF(.tdata) > 0 ? ADDR(.tdata) : ADDR(.tbss);
  __thread_pointer = __tls_base - MAX(16, MAX(SIZEOF(.tdata) > 0 ? ALIGNOF(.tdata) : 0, ALIGNOF(.tbss)));

  .bss (ADDR(.tbss) + SIZEOF(.tbss) + 4095) & ~4095 (NOLOAD) : {
    *(.bss) *(SORT(.bss.*)) *(COMMON)
    . = ALIGN(4096);
    __image_end = .;
  } :data

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .gcc_except_table* .note.*) }
}
