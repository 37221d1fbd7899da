// What is measured, and the methods that are measured, in a line each.

export const TASKS = {
  tags: { title: "Tags for posts", depth: 5, meaning: "Were a new post's own tags among the first five suggested?" },
  bookmarks: { title: "Tags for bookmarks", depth: 5, meaning: "Were the tags that a user gave an item suggested?" },
  related: {
    title: "Related posts",
    depth: 5,
    meaning: "Were the posts that it links with, or readers went on to, listed?",
  },
  items: { title: "Recommendations", depth: 10, meaning: "Was what a user turned to next among their first ten?" },
};

export const NDCG = "nDCG is 1 when all the right answers top the list, and 0 when none is in it.";

export const KINDS = { blend: "The default", paper: "Other methods", baseline: "Plain baselines" };

export const METHODS = {
  blend: { kind: "blend", meaning: "Every signal, weighed by what has worked on this site" },
  tsm: { kind: "paper", meaning: "The topic model alone" },
  "tsm-personal": { kind: "paper", meaning: "The topic model, with the tags that this user gives each topic" },
  "fusion-direct": {
    kind: "paper",
    meaning: "The topic model's tags for every user, weighed by their interest in the text",
  },
  "fusion-cut": { kind: "paper", meaning: "The topic model's tags for only the users most interested in the text" },
  mcts: { kind: "paper", meaning: "Which tags tend to follow the user's latest ones" },
  "most used": { kind: "baseline", meaning: "The site's commonest tags, whatever the text" },
  "user's most used": { kind: "baseline", meaning: "The tags that this user gives most" },
  "item's most used": { kind: "baseline", meaning: "The tags that others gave this item most" },
  "most popular": { kind: "baseline", meaning: "The items with the largest audience" },
  "newest first": { kind: "baseline", meaning: "The latest items, whoever asks" },
  "similar words": { kind: "baseline", meaning: "The posts whose wording is closest" },
  "shared tags": { kind: "baseline", meaning: "The posts with the most alike tags" },
};
