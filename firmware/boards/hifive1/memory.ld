/* FE310-G000. The boot loader keeps the first 4 MiB of flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x20400000, LENGTH = 12288K
    RAM (rw) : ORIGIN = 0x80000000, LENGTH = 16K
}
