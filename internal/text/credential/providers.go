package credential

// shape is one kind of token: one of some prefixes, and then a body.
type shape struct {
	provider, kind string
	// prefixes are separated by spaces.
	prefixes string
	// body is a regular expression, in which the names of alphabets stand for their classes.
	body string
}

// alphabets pairs each name with its class.
var alphabets = []string{
	"<alnum>", "[A-Za-z0-9]", "<hex>", "[a-fA-F0-9]", "<upper>", "[A-Z0-9]", "<lower>", "[a-z0-9]",
	"<base64>", "[A-Za-z0-9+/]", "<url>", "[A-Za-z0-9_-]",
}

// shapes has only tokens that a prefix gives away, and none that is meant to be public, such as
// Stripe's publishable keys. Where one prefix starts with another, the longer comes first.
var shapes = []shape{
	{"1Password", "service account token", "ops_eyJ", `<base64>{200,}=*`},
	{"Adobe", "client secret", "p8e-", `<url>{32}`},
	{"age", "secret key", "AGE-SECRET-KEY-1", `<upper>{58}`},
	{"Alibaba Cloud", "access key", "LTAI", `<alnum>{20}`},
	{"Anthropic", "API key", "sk-ant-", `[a-z]{3,5}\d\d-<url>{80,}`},
	{"Atlassian", "API token", "ATATT3 ATCTT3", `[A-Za-z0-9_=-]{150,}`},
	{"AWS", "access key", "AKIA ASIA", `<upper>{16}`},
	{"AWS", "Bedrock API key", "ABSK", `<base64>{109,}=*`},
	{"Azure", "storage account key", "AccountKey=", `<base64>{86}==`},
	{"Brevo", "API key", "xkeysib- xsmtpsib-", `<hex>{64}-<alnum>{16}`},
	{"Buildkite", "API token", "bkua_", `<hex>{40}`},
	{"CircleCI", "API token", "CCIPAT_ CCIPRJ_", `<alnum>{21,22}_<hex>{40}`},
	{"Clojars", "deploy token", "CLOJARS_", `<lower>{60}`},
	{"Databricks", "access token", "dapi", `<hex>{32}(?:-\d)?`},
	{"DigitalOcean", "token", "dop_v1_ doo_v1_ dor_v1_", `<hex>{64}`},
	{"Discord", "webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", `\d{17,20}/<url>{60,}`},
	{"Docker Hub", "access token", "dckr_pat_ dckr_oat_", `<url>{27,}`},
	{"Doppler", "token", "dp.pt. dp.st. dp.ct. dp.sa.", `(?:[a-z0-9_-]{2,35}\.)?<alnum>{40,44}`},
	{"Duffel", "access token", "duffel_live_", `<url>{43}`},
	{"Dynatrace", "token", "dt0c01.", `<alnum>{24}\.<alnum>{64}`},
	{"EasyPost", "API key", "EZAK", `<alnum>{54}`},
	{"Figma", "access token", "figd_", `<url>{40,}`},
	{"Fly.io", "access token", "fo1_", `<url>{43}`},
	{"Fly.io", "access token", "fm2_", `<base64>{100,}=*`},
	{"GitHub", "token", "ghp_ gho_ ghu_ ghs_ ghr_", `<alnum>{36,}`},
	{"GitHub", "token", "github_pat_", `\w{82,}`},
	{"GitLab", "token", "glpat- gldt- glrt- glptt- gloas- glsoat- glagent- glft-", `<url>{20,}(?:\.<lower>{2}\.?<lower>{7,9})?`},
	{"Google", "API key", "AIza", `<url>{35}`},
	{"Google", "OAuth client secret", "GOCSPX-", `<url>{28}`},
	{"Google", "OAuth access token", "ya29.", `(?:c\.)?<url>{60,}`},
	{"Grafana", "service account token", "glsa_", `<alnum>{32}_<hex>{8}`},
	{"Grafana", "Cloud token", "glc_", `<base64>{32,}=*`},
	{"Groq", "API key", "gsk_", `<alnum>{52}`},
	{"HashiCorp", "Vault token", "hvs. hvb.", `<url>{90,}|<alnum>{24}`},
	{"Heroku", "API key", "HRKU-", `<url>{36,}`},
	{"Hugging Face", "access token", "hf_", `<alnum>{34}`},
	{"JFrog", "API key", "AKCp", `<alnum>{69}`},
	{"LangSmith", "API key", "lsv2_pt_ lsv2_sk_", `<hex>{32}_<hex>{10}`},
	{"Linear", "API key", "lin_api_", `<alnum>{40}`},
	{"Mapbox", "secret token", "sk.eyJ", `<url>{40,}\.<url>{22}`},
	{"Netlify", "access token", "nfp_", `<alnum>{36}`},
	{"New Relic", "user key", "NRAK-", `<upper>{27}`},
	{"Notion", "token", "ntn_", `\d{11}<alnum>{35}`},
	{"npm", "access token", "npm_", `<alnum>{36}`},
	{"NuGet", "API key", "oy2", `<lower>{43}`},
	{"OpenAI", "API key", "sk-proj- sk-svcacct- sk-admin-", `<url>{48,}`},
	{"OpenRouter", "API key", "sk-or-v1-", `<hex>{64}`},
	{"OpenAI", "API key", "sk-", `<alnum>{48}`},
	{"Perplexity", "API key", "pplx-", `<alnum>{48}`},
	{"Pinecone", "API key", "pcsk_", `<alnum>{5,6}_<alnum>{63}`},
	{"PlanetScale", "token", "pscale_tkn_ pscale_pw_ pscale_oauth_", `<url>{32,64}`},
	{"Postman", "API key", "PMAK-", `<hex>{24}-<hex>{34}`},
	{"Prefect", "API key", "pnu_ pnb_", `<alnum>{36}`},
	{"Pulumi", "access token", "pul-", `<hex>{40}`},
	{"PyPI", "API token", "pypi-AgE", `<url>{50,}`},
	{"Replicate", "API token", "r8_", `<alnum>{37}`},
	{"RubyGems", "API key", "rubygems_", `<hex>{48}`},
	{"SendGrid", "API key", "SG.", `<url>{22}\.<url>{43}`},
	{"Sentry", "user token", "sntryu_", `<hex>{64}`},
	{"Sentry", "organisation token", "sntrys_eyJ", `<base64>{40,}=*_<base64>{43}`},
	{"Shippo", "API token", "shippo_live_", `<hex>{40}`},
	{"Shopify", "token", "shpat_ shpca_ shppa_ shpss_", `<hex>{32}`},
	{"Slack", "token", "xoxb- xoxp- xoxa- xoxs- xoxr-", `(?:\d{1,14}-){1,4}<alnum>{24,}`},
	{"Slack", "app token", "xapp-", `\d-<upper>{9,}-\d{10,}-<alnum>{32,}`},
	{"Slack", "webhook", "hooks.slack.com/services/", `T<upper>{8,}/B<upper>{8,}/<alnum>{24}`},
	{"SonarQube", "token", "squ_ sqp_ sqa_", `<hex>{40}`},
	{"Square", "access token", "sq0atp-", `<url>{22}`},
	{"Square", "application secret", "sq0csp-", `<url>{43}`},
	{"Stripe", "secret key", "sk_live_ rk_live_", `<alnum>{24,}`},
	{"Stripe", "webhook secret", "whsec_", `<alnum>{32,}`},
	{"Supabase", "access token", "sbp_", `<hex>{40}`},
	{"Supabase", "secret key", "sb_secret_", `<url>{31,}`},
	{"Tailscale", "key", "tskey-auth- tskey-api- tskey-client-", `<alnum>{10,}-<alnum>{24,}`},
	{"xAI", "API key", "xai-", `<alnum>{80}`},
}

// published are the starts of bodies that providers print in their own documentation.
var published = []string{
	"16C7e42F292c6912E7710c83", // GitHub's access tokens
	"1B4a2e77838347a7E420ce17", // GitHub's refresh tokens
	"Eby8vdM02xNOcqFlqUwJPLlm", // the key of Azure's storage emulator
	"4eC39HqLyjWDarjtT1zdp7dc", // Stripe
	"SyDaGmWKa4JsXZ-HjGw7ISLn", // Google Cloud
}
