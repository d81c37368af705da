/* FE310-G002. The boot loader keeps the first 64 KiB of the 4 MiB of flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x20010000, LENGTH = 4032K
    RAM (rw) : ORIGIN = 0x80000000, LENGTH = 16K
}
