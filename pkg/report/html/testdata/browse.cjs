// Uses the page of largePage as a reader would: node browse.cjs PLAYWRIGHT CHROMIUM FILE
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const [playwright, executablePath, file] = process.argv.slice(2);

async function browse(page) {
  const address = pathToFileURL(file).href;
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || trouble.push(request.url()));
  const text = (selector) => page.$eval(selector, (node) => node.innerText);
  const visible = () => page.$$eval(".finding:not([hidden])", (nodes) => nodes.length);
  const choose = (value) => page.click(`#filters label:has([value="${value}"])`);

  await page.goto(address);
  assert.equal(await text("#verdict"), "FAIL");
  assert.equal(await text("#shown"), "5100 of 5100");
  assert.equal(await visible(), 300);
  assert.match(await text("#rounds"), /2026-01-02 03:04 UTC/);
  assert.match(await text("#coverage"), /1 reviewed, 1 skipped/);
  assert.match(await text(".finding .title"), /^<\/script><\/pre><img/);
  assert.equal(await page.$("img, a[href^=javascript]"), null);
  await page.click("#findings > .more");
  assert.equal(await visible(), 500);

  await choose("critical");
  assert.equal(await text("#shown"), "1275 of 5100");
  await choose("minor");
  await choose("eslint");
  assert.equal(await text("#shown"), "850 of 5100");
  await choose("dismissed");
  assert.equal(await visible(), 17);
  assert.equal(await text("#findings > .none"), "None matches.");
  assert.equal(await text('#filters [value="open"] + .count'), "833");
  await page.reload();
  assert.equal(await visible(), 17);

  await page.click("#filters [type=reset]");
  await page.keyboard.press("/");
  await page.keyboard.type("NUMBER 4321.");
  assert.equal(await visible(), 1);
  await page.click("#unfold");
  assert.match(await text(".finding:not([hidden]) .marked"), /const value4321 = /);
  await page.fill("#search", "value4999");
  assert.equal(await text("#shown"), "3 of 5100");

  await page.goto(`${address}#f-0000000000000fff`);
  await page.waitForFunction(() => !document.getElementById("f-0000000000000fff").hidden);
  assert.match(await text("#f-0000000000000fff"), /value4095/);
  assert.deepEqual(trouble, []);
}

(async () => {
  const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  const browser = await require(playwright).chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    await browse(page);
  } finally {
    await browser.close();
  }
})();
