add_dependencies(${target} kgen-dump kgen-check kgen-tune example-own-dump example-own-tune)
