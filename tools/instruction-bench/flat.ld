OUTPUT_FORMAT(binary)

SECTIONS {
    . = 0x100000;
    .image : { *(.multiboot) *(.text .text.* .rodata .rodata.* .data .data.*) }
    .bss : { *(.bss .bss.* COMMON) image_end = .; }
    /DISCARD/ : { *(.note.*) *(.comment) }
}
