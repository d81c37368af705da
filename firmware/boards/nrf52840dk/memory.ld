/* nRF52840, with no SoftDevice */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 1024K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}
