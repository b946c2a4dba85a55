from termkin.cli import main

main()
