/* The kernel is loaded at 2 MiB and runs at KERNEL_BASE above that; boot/ runs where it is loaded. */
ENTRY(boot_entry)

KERNEL_BASE = 0xffffffff80000000;

PHDRS {
    boot PT_LOAD FLAGS(5);
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 0x200000;
    image_start = . + KERNEL_BASE;
    .boot : { KEEP(*(.multiboot)) *(.boot) } :boot

    . = ALIGN(4096) + KERNEL_BASE;
    .text : AT(ADDR(.text) - KERNEL_BASE) {
        text_start = .;
        EXCLUDE_FILE(*libroot-monitor.a:*) *(.text .text.*)
        . = ALIGN(4096);
        text_end = .;
    } :text =0xcccccccc

    .init_text : {
        init_text_start = .;
        *(.init_text)
        . = ALIGN(4096);
    } =0xcccccccc

    /* The monitor has pages of its own, for nested paging to hide. It is booting code too. */
    .monitor_text : { monitor_code_start = .; *libroot-monitor.a:*(.text .text.*) }
    .monitor_rodata : {
        *libroot-monitor.a:*(.rodata .rodata.*)
        . = ALIGN(4096);
        monitor_code_end = .;
        init_text_end = .;
    }

    /* From here on nothing is executable in place. */
    .switch : { *(.switch) }
    ASSERT(landing_page == in_page + 4096, "the inbound CR3 write must end its page")

    .rodata : {
        *(.rodata .rodata.*)
        . = ALIGN(8);
        port_sites = .; *(.sites.port) port_sites_end = .;
        patch_sites = .; *(.sites.patch) QUAD(0)
    }

    .data : ALIGN(4096) {
        data_start = .;
        *(.own_page)
        . = ALIGN(4096);
        monitor_data_start = .;
        *libroot-monitor.a:*(.data .data.* .bss .bss.* COMMON)
        . = ALIGN(4096);
        monitor_data_end = .;
        *(.data .data.*)
    } :data

    .bss : {
        *(.bss .bss.* COMMON)
        . = ALIGN(4096);
        image_end = .;
    }

    /DISCARD/ : { *(.note.*) *(.comment) *(.eh_frame) }
}

/* Not even a memcpy that the compiler slips in: root mode does not map the kernel. */
NOCROSSREFS_TO(.text .monitor_text)
