package github

import (
	"context"
	"errors"
)

// BotSuffix ends an app's login in the REST API. No person's login has it.
const BotSuffix = "[bot]"

// workflowApp is the app behind a workflow's own token.
const workflowApp = "github-actions"

// Account is whom a token writes as.
type Account struct {
	Login string
	// Presumed means that the token is some app's, and GitHub did not say which.
	Presumed bool
}

// Account asks once whose token this is. Only GraphQL answers that for an app; without it, a
// token that is not a person's is presumed to be the workflow's own.
func (c *Client) Account(ctx context.Context) (Account, error) {
	if c.account.Login != "" {
		return c.account, nil
	}
	var data struct{ Viewer struct{ Login string } }
	viewerErr := c.graphQL(ctx, "read the token's account", "query { viewer { login } }", nil, &data)
	if c.account.Login = data.Viewer.Login; c.account.Login == workflowApp {
		c.account.Login += BotSuffix
	} else if c.account.Login == "" {
		user, _, err := c.rest.Users.Get(ctx, "")
		switch err = explain("read the token's account", err); {
		case errors.Is(err, ErrForbidden):
			c.account = Account{Login: workflowApp + BotSuffix, Presumed: true}
		case user.GetLogin() == "":
			return Account{}, errors.Join(errors.New("GitHub did not say whose token this is"), viewerErr, err)
		default:
			c.account.Login = user.GetLogin()
		}
	}
	return c.account, nil
}
