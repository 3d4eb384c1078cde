from kinegraph.app.cli import main

main()
