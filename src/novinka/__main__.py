from novinka.cli import main

main()
