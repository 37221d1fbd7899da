// Shows the view that the address names: `#/view`, `#/view/subject` for a post, a user or a tag, or `#/view?filters`.

import { account, signIn, signOut, storedKey } from "./lib/api.js";
import { region } from "./lib/feedback.js";
import { ignoreRepeatedPresses } from "./lib/pacing.js";
import { modelView } from "./views/model.js";
import { postsView } from "./views/posts.js";
import { recommendView } from "./views/recommend.js";
import { reviewView } from "./views/review.js";
import { signInView } from "./views/sign-in.js";
import { tagsView } from "./views/tags.js";
import { writeView } from "./views/write.js";

// Each is built once, so a draft outlives a visit to another view.
const views = new Map([
  ["write", writeView()],
  ["posts", postsView()],
  ["review", reviewView()],
  ["tags", tagsView()],
  ["recommend", recommendView()],
  ["model", modelView()],
]);

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const signOutButton = document.querySelector("#sign-out");

// After a reload the key is checked again. Only a refusal leads back to the form.
const resuming = region(() => signIn(storedKey()));

function show(view, subject, filters) {
  if (!view.element.isConnected) {
    main.replaceChildren(view.element);
    const heading = main.querySelector("h1");
    document.title = `${heading.textContent} · Tagloom`;
    heading.focus();
  }
  view.open(subject, filters);
}

function route() {
  nav.hidden = !account.role;
  signOutButton.hidden = !storedKey();
  if (!storedKey()) return show(signInView(), account.complaint);
  if (!account.role) {
    main.replaceChildren(resuming.element);
    return resuming.reset();
  }
  const [, asked, subject, filters] = location.hash.match(/^#\/(\w+)\/?([^?]*)(.*)/) ?? [];
  const name = views.has(asked) ? asked : "write";
  for (const link of nav.children) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  show(views.get(name), name === asked ? decoded(subject) : "", new URLSearchParams(filters));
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
ignoreRepeatedPresses();
route();
