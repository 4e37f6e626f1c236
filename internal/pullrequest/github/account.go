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

// Account asks whose token this is, unless an earlier answer has said so. Only GraphQL answers that
// for an app; without it, a token that is not a person's is presumed to be the workflow's own.
func (c *Client) Account(ctx context.Context) (Account, error) {
	const action = "read the token's account"
	if c.account.Login != "" {
		return c.account, nil
	}
	var data struct{ Viewer struct{ Login string } }
	viewerErr := c.graphQL(ctx, action, "query { viewer { login } }", nil, &data)
	if data.Viewer.Login != "" {
		c.setViewer(data.Viewer.Login)
		return c.account, nil
	}
	user, _, err := c.rest.Users.Get(ctx, "")
	err = explain(action, err)
	switch {
	case errors.Is(err, ErrForbidden):
		c.account = Account{Login: workflowApp + BotSuffix, Presumed: true}
	case user.GetLogin() == "":
		return Account{}, errors.Join(errors.New("GitHub did not say whose token this is"), viewerErr, err)
	default:
		c.account = Account{Login: user.GetLogin()}
	}
	return c.account, nil
}

// setViewer notes the login that GraphQL gave for the token, which may lack BotSuffix.
func (c *Client) setViewer(login string) {
	if login == workflowApp {
		login += BotSuffix
	}
	if login != "" {
		c.account = Account{Login: login}
	}
}
