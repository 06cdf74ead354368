//! Rust source cut into items. It goes by indentation, and so relies on `rustfmt`.

pub struct Item {
    pub attributes: Vec<String>,
    /// All that comes before the body, on one line.
    pub head: String,
    /// The lines between its braces, one level further out.
    body: String,
}

pub fn items(source: &str) -> Vec<Item> {
    let lines: Vec<&str> =
        source.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")).collect();
    let goes_on = |line: &str| line.starts_with([' ', ')', ']', '>', '{', '}']) || line == "where";
    let (mut items, mut attributes) = (Vec::new(), Vec::new());
    for lines in lines.chunk_by(|_, next| goes_on(next)) {
        let opens = |line: &&str| line.ends_with('{') && !line.ends_with("::{");
        let (head, body) = lines.split_at(lines.iter().position(opens).map_or(lines.len(), |last| last + 1));
        let head = on_one_line(head);
        if head.starts_with('#') {
            attributes.push(head);
            continue;
        }
        let body: Vec<&str> = body.iter().filter_map(|line| line.strip_prefix("    ")).collect();
        items.push(Item { attributes: std::mem::take(&mut attributes), head, body: body.join("\n") });
    }
    items
}

fn on_one_line(lines: &[&str]) -> String {
    let line = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
    let line = line.replace("( ", "(").replace(", )", ")");
    line.trim_end_matches("{}").trim_end_matches([' ', '{', ';', ',']).to_owned()
}

/// The identifiers in a piece of source.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

impl Item {
    pub fn members(&self) -> Vec<Self> {
        items(&self.body)
    }

    pub fn has_body(&self) -> bool {
        !self.body.is_empty()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|own| own == attribute)
    }

    /// The keyword and the name, if it defines a type, a trait, a function or a constant.
    pub fn defines(&self) -> Option<(&str, &str)> {
        let head = self.head.strip_prefix("pub").and_then(|rest| rest.split_once(' '));
        let mut names = names(head.map_or(&self.head, |(_, rest)| rest));
        let is_keyword = |name: &&str| ["struct", "enum", "trait", "type", "fn", "const"].contains(name);
        names.next().filter(is_keyword).zip(names.next())
    }

    /// The head, without what no caller can tell: the names of parameters, and the paths to types.
    pub fn signature(&self) -> String {
        let head = self.head.strip_prefix("pub ").unwrap_or(&self.head);
        let paths = ["super", "crate", "std", "fmt", "ops", "thiserror"];
        let head = paths.iter().fold(head.to_owned(), |head, path| head.replace(&format!("{path}::"), ""));
        let Some((start, rest)) = head.split_once('(').filter(|_| head.starts_with("fn ")) else {
            return head;
        };
        let (parameters, end) = parameters(rest);
        let types = parameters.iter().map(|written| match written.split_once(": ") {
            Some((_, of_type)) => of_type,
            None => written.trim().trim_start_matches("mut "),
        });
        format!("{start}({}){end}", types.collect::<Vec<_>>().join(", "))
    }
}

/// The parameters up to a closing parenthesis, and what follows it.
fn parameters(text: &str) -> (Vec<&str>, &str) {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                found.push(&text[start..index]);
                start = index + 1;
                if character == ')' {
                    break;
                }
            }
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' if !text[..index].ends_with('-') => depth -= 1,
            _ => {}
        }
    }
    (found, &text[start..])
}
