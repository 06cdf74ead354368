//! The grammar, over tokens whose brackets pair up and whose depth is within the limit.
//!
//! ```text
//! items   = (dropped | form)*
//! form    = atom | open items close | quote operand
//! dropped = "#_" operand
//! operand = dropped* form?
//! ```
//!
//! The first token decides each choice, and nothing after it can fail, so time is linear.

use chumsky::extra::SimpleState;
use chumsky::input::MapExtra;
use chumsky::prelude::*;

use super::report::Errors;
use super::token::{Quote, Token, TokenKind};
use super::{atom, collection, short_fn};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::source::Span;

type Extra<'t> = extra::Full<EmptyErr, SimpleState<Errors<'t>>, ()>;
type Context<'t, 'p> = MapExtra<'t, 'p, &'t [Token], Extra<'t>>;

/// `None` for a dropped form. The box keeps the frames of the recursion small.
type Parsed = Option<Box<Form>>;

pub fn parse<'t>(tokens: &'t [Token], report: Errors<'t>) -> (Vec<Form>, Vec<Diagnostic>) {
    let mut state = SimpleState(report);
    let (forms, failures) = file().parse_with_state(tokens, &mut state).into_output_errors();
    let SimpleState(mut report) = state;
    if !failures.is_empty() {
        report.error(0..0, "this text could not be read", "that is a fault in Jounce: please report it");
    }
    (forms.unwrap_or_default(), report.finish())
}

fn file<'t>() -> impl Parser<'t, &'t [Token], Vec<Form>, Extra<'t>> {
    let token = |wanted: fn(TokenKind) -> bool| any().filter(move |token: &Token| wanted(token.kind));
    let open = select! { Token { kind: TokenKind::Open(shape), .. } => shape }.boxed();
    let close = token(|kind| matches!(kind, TokenKind::Close(_))).boxed();
    let mark = token(|kind| matches!(kind, TokenKind::Quote(_) | TokenKind::Discard)).boxed();
    let discard = token(|kind| kind == TokenKind::Discard);
    let atom = token(is_atom)
        .map_with(|token, context: &mut Context| Some(Box::new(atom::read(token, context.state()))));

    let item = recursive(|item| {
        let dropped = discard.rewind().boxed().ignore_then(item.clone());
        let operand =
            dropped.repeated().collect::<Vec<_>>().then(item.clone().or_not()).map(|(_, form)| form);
        let prefixed = mark.then(operand).map_with(prefixed);
        let collection = open.then(item.repeated().collect::<Vec<_>>()).then_ignore(close).map_with(
            |(shape, items), context: &mut Context| {
                let span = span(context);
                Some(Box::new(collection::build(shape, present(items), span, context.state())))
            },
        );
        // Unboxed, the three would share one large frame in a debug build.
        choice([atom.boxed(), collection.boxed(), prefixed.boxed()])
    });
    item.repeated().collect().map(present)
}

fn is_atom(kind: TokenKind) -> bool {
    !matches!(kind, TokenKind::Open(_) | TokenKind::Close(_) | TokenKind::Quote(_) | TokenKind::Discard)
}

fn present(items: Vec<Parsed>) -> Vec<Form> {
    items.into_iter().flatten().map(|form| *form).collect()
}

/// The span of the tokens just parsed.
fn span(context: &mut Context) -> Span {
    let tokens = context.slice();
    context.state().span(tokens[0].range().start..tokens[tokens.len() - 1].range().end)
}

fn prefixed((mark, operand): (Token, Option<Parsed>), context: &mut Context) -> Parsed {
    let span = span(context);
    let report = context.state();
    match (mark.kind, operand) {
        (TokenKind::Quote(quote), Some(Some(operand))) => {
            let name = FormKind::Symbol(quote.name().into(), SyntaxContext::BUILT_IN);
            let head = Form { kind: name, span: report.span(mark.range()) };
            let items = match quote {
                Quote::Function => short_fn::expand(head, &operand, report).into(),
                _ => [head, *operand].into(),
            };
            Some(Box::new(Form { kind: FormKind::List(items), span }))
        }
        (kind, None) => {
            let what =
                if kind == TokenKind::Discard { "`#_` to drop" } else { "this quote mark to apply to" };
            let hint = "put a form after it, or remove it";
            report.error(mark.range(), format!("there is no form for {what}"), hint);
            None
        }
        _ => None,
    }
}
