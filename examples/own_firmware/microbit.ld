ENTRY(reset)

SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text* .rodata*) }
    .bss 0x20000000 (NOLOAD) : { bss_start = .; *(.bss*) . = ALIGN(4); bss_end = .; }
    .data : { *(.data*) }
    ASSERT(SIZEOF(.data) == 0, "this start-up code copies no initialised data")
    stack_top = 0x20004000;
}
