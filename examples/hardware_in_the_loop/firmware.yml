# A GitHub Actions workflow for a repository that holds heart.json, the header made from it in
# include/, test_device.py, and a requirements.txt that installs firmfit and pytest.
name: firmware
on: [push, pull_request]

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y gcc-arm-none-eabi qemu-system-arm
          pip install -r requirements.txt
      - run: firmfit generate heart.json -o include --check
      - run: firmfit verify heart.json --header include/heart.h --board stm32f4 --junit verify.xml
      - run: firmfit profile heart.json --header include/heart.h --max-flash 2048 --max-instructions 300
      - run: pytest test_device.py --firmfit-model=heart.json --firmfit-board=stm32f4
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: verify
          path: verify.xml
