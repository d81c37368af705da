/* Follows a board's memory.ld, which names FLASH and RAM. */
SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) } > FLASH
    .rodata : { *(.rodata* .srodata*) } > FLASH
    .data : ALIGN(4) { _data_start = .; *(.data* .sdata*) . = ALIGN(4); _data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : ALIGN(4) { _bss_start = .; *(.bss* .sbss* COMMON) . = ALIGN(4); _end = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
    _data_load = LOADADDR(.data);
    _stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
