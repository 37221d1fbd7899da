// Tagloom's <tagloom-related>: the posts related to this page. Attributes: n, layout="cards", heading, url.
(() => {
  if (customElements.get("tagloom-related")) return;

  const SCRIPT = document.currentScript.src;
  const STORAGE_NAME = "tagloom-viewed";
  const MOST_VIEWED = 10;
  const LONGEST_QUERY = 4000; // proxies refuse long URLs
  const ANONYMOUS = { credentials: "omit", referrerPolicy: "no-referrer" };
  const HEADINGS = {
    de: "Ähnliche Beiträge", es: "Entradas relacionadas", fr: "Articles similaires", it: "Articoli correlati",
    ja: "関連記事", ko: "관련 글", nl: "Gerelateerde berichten", pl: "Podobne wpisy", pt: "Artigos relacionados",
    ru: "Похожие записи", zh: "相关文章",
  };
  const CARDS = "tagloom-related[layout=cards]";
  const STYLE = `
:where(tagloom-related:not([hidden])) { display: block; overflow-wrap: anywhere }
${CARDS} ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12em, 100%), 1fr)); gap: 1em;
  margin-inline: 0; padding: 0; list-style: none }
${CARDS} li { position: relative; margin: 0; padding: .8em; border-radius: .5em;
  border: 1px solid color-mix(in srgb, currentColor 25%, transparent) }
${CARDS} img { display: block; width: 100%; aspect-ratio: 16/9; object-fit: cover; margin: 0 0 .7em }
${CARDS} a { font-weight: 600 }
${CARDS} a::after { content: ""; position: absolute; inset: 0 }
${CARDS} p { margin: .4em 0 0; font-size: .875em; overflow: hidden;
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 4 }`;

  const isWeb = (url) => /^https?:\/\//i.test(url);

  // Strings among the children become text, never markup.
  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(Boolean));
    return element;
  }

  // Notes this page in the tab's storage, and gives those seen before it.
  function visit(page) {
    try {
      const seen = JSON.parse(sessionStorage.getItem(STORAGE_NAME) ?? "[]");
      const others = seen.filter((url) => url !== page).slice(-MOST_VIEWED);
      sessionStorage.setItem(STORAGE_NAME, JSON.stringify([...others, page]));
      return others;
    } catch {
      return [];
    }
  }

  async function related(url, n) {
    const viewed = visit(url).map((each) => ["viewed", each]);
    const query = () => `${new URLSearchParams([["url", url], ["n", n], ...viewed])}`;
    while (viewed.length && query().length > LONGEST_QUERY) viewed.shift();
    const reply = await fetch(new URL(`public/related?${query()}`, SCRIPT), ANONYMOUS);
    return (await reply.json()).items.filter((item) => isWeb(item.url));
  }

  function countClick({ button }) {
    if (button > 1) return;
    fetch(new URL("public/click", SCRIPT), { ...ANONYMOUS, method: "POST", keepalive: true }).catch(() => {});
  }

  function entry({ title, url, image, summary }, isCard) {
    const link = make("a", { href: url, dir: "auto", onclick: countClick, onauxclick: countClick }, title || url);
    if (!isCard) return make("li", {}, link);
    const onerror = ({ target }) => target.remove();
    const picture = isWeb(image) && make("img", { loading: "lazy", alt: "", onerror, src: image });
    return make("li", {}, picture, link, summary && make("p", { dir: "auto" }, summary));
  }

  async function draw(element) {
    const option = (name) => element.getAttribute(name);
    const canonical = document.querySelector("link[rel~=canonical i]")?.href;
    const page = new URL(option("url") || canonical || location.href, document.baseURI);
    page.hash = "";
    const items = await related(page.href, option("n") || 5);
    if (!items.length) return;

    const language = element.closest("[lang]")?.lang.toLowerCase().split("-")[0];
    const usual = HEADINGS[language] ?? "Related posts";
    const heading = option("heading") ?? usual;
    const entries = items.map((item) => entry(item, option("layout") === "cards"));
    const list = make("ul", { role: "list" }, ...entries);
    const landmark = { role: "navigation", ariaLabel: heading || usual }; // a <nav> would be styled as the site's menu
    element.replaceChildren(make("div", landmark, heading && make("h2", {}, heading), list));
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

  customElements.define("tagloom-related", class extends HTMLElement {
    connectedCallback() {
      draw(this).catch(() => {}); // the page is complete without the list
    }
  });
})();
