// The show's few words. They are needed before a kernel runs, so they follow JupyterLab's language.

const JAPANESE = {
  "Slides": "スライド",
  "Start Deck": "スライドショーを開始 (Start Deck)",
  "Stop Deck": "スライドショーを終了",
  "Show Speaker Notes": "発表者ノートを表示",
  "Allow pop-up windows for this page, and press S again": "このページのポップアップを許可して、もう一度 S を押してください",
  "Back": "戻る",
  "Forward": "進む",
  "Go to a slide": "スライドを選ぶ",
  "Presenter's window": "発表者用ウィンドウ",
  "Notes": "ノート",
  "Answer": "答え",
  "Next slide": "次のスライド",
  "This is the last slide": "これが最後のスライドです",
  "The screen is blank": "画面を消しています",
};

export const say = (words) => (document.documentElement.lang.startsWith("ja") && JAPANESE[words]) || words;

// A new element, with properties and children. A child that is a string stays text.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
