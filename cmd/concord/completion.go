package main

import (
	"regexp"
	"slices"
	"strings"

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

// completeChoices has the shell offer the values that a flag's help lists.
func completeChoices(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			if choices := choicesIn(flag.Usage); len(choices) > 1 {
				return choices, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that has one
	})
}

// choicesIn reads a list such as "the rule: fill (default), drop or error; …".
func choicesIn(usage string) []string {
	_, list, _ := strings.Cut(regexp.MustCompile(` \(.*?\)|;.*`).ReplaceAllString(usage, ""), ": ")
	choices := strings.Split(strings.ReplaceAll(list, " or ", ", "), ", ")
	if slices.ContainsFunc(choices, func(choice string) bool { return strings.Contains(choice, " ") }) {
		return nil
	}
	return choices
}
