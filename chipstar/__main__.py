from chipstar.cli.main import main

main()
