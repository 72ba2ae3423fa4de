from coherence_git.cli.main import main

main()
