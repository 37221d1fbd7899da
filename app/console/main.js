// Shows the view that the address names: `#/view`, or `#/view/subject` for a user or a tag.

import { account, signIn, signOut, storedKey } from "./lib/api.js";
import { modelView } from "./views/model.js";
import { recommendView } from "./views/recommend.js";
import { signInView } from "./views/sign-in.js";
import { topicsView } from "./views/topics.js";
import { writeView } from "./views/write.js";

// Each is built once, so a draft outlives a visit to another view.
const views = new Map([
  ["write", writeView()],
  ["recommend", recommendView()],
  ["topics", topicsView()],
  ["model", modelView()],
]);

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const signOutButton = document.querySelector("#sign-out");

function show(view, subject) {
  nav.hidden = signOutButton.hidden = !account.role;
  if (!view.element.isConnected) {
    main.replaceChildren(view.element);
    const heading = main.querySelector("h1");
    document.title = `${heading.textContent} · Tagloom`;
    heading.focus();
  }
  view.open(subject);
}

function route() {
  if (!account.role) return show(signInView());
  const [, asked, subject = ""] = location.hash.split("/");
  const name = views.has(asked) ? asked : "write";
  for (const link of nav.children) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  show(views.get(name), decoded(subject));
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

signOutButton.addEventListener("click", () => {
  signOut();
  location.reload();
});
account.addEventListener("change", route);
addEventListener("hashchange", route);

if (storedKey()) signIn(storedKey()).catch((error) => show(signInView(), error.message));
else route();
