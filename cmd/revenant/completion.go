package main

import (
	"github.com/spf13/cobra"
)

func (app *application) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that completes commands in your shell",
		Long:  "Print a script that completes commands and flags. Load it from your shell's start-up file.",
		Example: `  source <(revenant completion bash)
  revenant completion fish | source
  revenant completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(expects(1, 1, "a shell: bash, zsh, fish or powershell"), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			root := command.Root()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(app.console, true)
			case "zsh":
				return root.GenZshCompletion(app.console)
			case "fish":
				return root.GenFishCompletion(app.console, true)
			default:
				return root.GenPowerShellCompletionWithDesc(app.console)
			}
		},
	}
}
