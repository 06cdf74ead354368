use super::*;

#[test]
fn entities_are_refused() {
    let doctype = "§<!DOCTYPE robot [<!ENTITY a 'ha'><!ENTITY b '&a;&a;'>]>";
    assert_refused(&format!("{doctype}<robot name='&b;'/>"), "a model may not declare XML entities");
    assert!(load(format!("<!DOCTYPE robot SYSTEM 'urdf.dtd'>{}", robot(&link("a")))).is_ok());
}

#[test]
fn the_deepest_nesting_fits_on_a_small_stack_and_deeper_is_refused() {
    let nested = |tag: &str, depth| {
        mujoco(&(format!("<{tag}>").repeat(depth) + &format!("</{tag}>").repeat(depth)), "")
    };
    let work = move || {
        for tag in ["body", "frame"] {
            assert!(load(nested(tag, 497)).is_ok());
            assert_eq!(
                load(nested(tag, 100_000)).unwrap_err().message,
                "elements are nested more than 500 deep"
            );
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_of_links_needs_no_recursion() {
    let segment =
        |index: usize| link(&index.to_string()) + &joint(&(index - 1).to_string(), &index.to_string(), "");
    let model = load(robot(&(link("0") + &(1..5000).map(segment).collect::<String>()))).unwrap();
    assert_eq!(model.links.len(), 5001);
}

#[test]
fn includes_can_neither_double_nor_go_on_for_ever() {
    let chain = |copies| {
        let file = move |next: usize| {
            format!("<mujoco>{}</mujoco>", format!("<include file='{next}.xml'/>").repeat(copies))
        };
        let folder = (0..600)
            .fold(Folder::default(), |folder, index| folder.with(&format!("{index}.xml"), file(index + 1)));
        move |last: &str| folder.with(last, "<mujoco/>").load("model.xml", file(0)).unwrap_err().message
    };
    assert_eq!(chain(2)("40.xml"), "`40.xml` is already included");
    assert_eq!(chain(1)("600.xml"), "elements are nested more than 500 deep");
}

#[test]
fn copies_are_limited() {
    let message = "the model expands to more than 200,000 parts";
    assert_refused(&mujoco("§<replicate count='4000000000'/>", ""), message);
    let nest = "<replicate count='1000'>".repeat(5) + &"</replicate>".repeat(5);
    assert_refused(&mujoco(&format!("§{nest}"), ""), message);
    let padded = format!("§<replicate count='1000'><site pos='0 0 0{}'/></replicate>", " ".repeat(1 << 20));
    assert_refused(&mujoco(&padded, ""), message);
}

#[test]
fn elements_and_attributes_are_limited() {
    let attributes: String = (0..101).map(|index| format!(" a{index}=''")).collect();
    assert_refused(&robot(&format!("§<link{attributes}/>")), "this element has more than 100 attributes");
    let problem = load(robot(&"<a/>".repeat(500_000))).unwrap_err();
    assert_eq!(problem.message, "the model has more than 500,000 elements and attributes");
}
