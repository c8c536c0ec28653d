from memtend.cli import main

main()
