// For a page that only carries a signed message to another site.

document.querySelector("form").submit();
