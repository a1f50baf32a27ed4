package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addHelpAndCompletion adds cobra's own commands, with the examples that they lack.
func addHelpAndCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  concord help tree cut"
		case "completion":
			parent(command).Example = "  source <(concord completion bash)"
			for _, shell := range command.Commands() {
				shell.Example = map[string]string{
					"bash":       "  source <(concord completion bash)",
					"zsh":        "  source <(concord completion zsh)",
					"fish":       "  concord completion fish | source",
					"powershell": "  concord completion powershell | Out-String | Invoke-Expression",
				}[shell.Name()]
			}
		}
	}
}

// completeChoices has the shell offer the choices of each choiceFlag.
func completeChoices(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[choicesKey]; choices != nil {
			// This fails only for a flag that is registered already.
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}
