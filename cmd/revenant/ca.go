package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"revenant/proxy"
)

// configDir is the user's own folder for the CA and the players. It is never in an archive,
// which people copy and share.
func configDir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no configuration folder to keep the proxy's certificate authority in: %w", err)
	}
	return filepath.Join(dir, "revenant"), nil
}

const trustSteps = `
That is the certificate with which the proxy answers https:// addresses. It is in
  %[1]s
and its key is beside it. Whoever has the key can pose as any site to a browser that
trusts the certificate, so never share it, and undo the trust when you are done.
"revenant browse" needs none of this.

Firefox   trust  Settings > Privacy & Security > View Certificates > Authorities > Import
          undo   in the same list, select "%[2]s" and delete it
Windows   trust  certutil -user -addstore Root "%[1]s"
          undo   certutil -user -delstore Root "%[2]s"
macOS     trust  security add-trusted-cert -k ~/Library/Keychains/login.keychain-db "%[1]s"
          undo   security delete-certificate -t -c "%[2]s"
Linux     trust  certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n Revenant -i "%[1]s"
(Chrome)  undo   certutil -d sql:$HOME/.pki/nssdb -D -n Revenant
curl             curl --cacert "%[1]s" --proxy 127.0.0.1:8080 https://...
`

func (app *application) caCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ca",
		Short: "Print the proxy's certificate, and how to trust it",
		Long: `Print the certificate of your own certificate authority, which the proxy uses for
https:// addresses. It is made on first use. The steps to trust it, and to undo that,
go to stderr. Revenant never changes a trust store itself.`,
		Example: "  revenant ca > revenant-ca.pem",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := configDir()
			if err != nil {
				return err
			}
			ca, err := proxy.LoadCA(dir)
			if err != nil {
				return err
			}
			if _, err := app.console.Write(ca.PEM()); err != nil {
				return err
			}
			command.PrintErrf(trustSteps, ca.Path(), ca.Name())
			return nil
		},
	}
}
