from coherence_git.cli.entry import main

main()
